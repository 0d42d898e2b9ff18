/** This is gzipped JSON of type T in base64. It is unpacked only when it is needed. */
export type Packed<T> = string & { readonly packed?: T };

export async function unpack<Value>(packed: Packed<Value>): Promise<Value> {
  const binary = atob(packed);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(json).json();
}
