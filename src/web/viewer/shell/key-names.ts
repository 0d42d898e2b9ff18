const CONTROL = /Mac|iPad/.test(navigator.platform) ? "Cmd" : "Ctrl";

/** Replaces the key names in a text with those on this keyboard. */
export const keyName = (text: string): string =>
  text.replace("Ctrl", CONTROL).replace("Escape", "Esc");
