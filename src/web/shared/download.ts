/** Saves a file in the user's downloads. */
export function download(name: string, content: BlobPart): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content]));
  link.download = name;
  link.click();
  // Safari reads the blob some time after the click.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
