const CONTROL = /Mac|iPad/.test(navigator.platform) ? "Cmd" : "Ctrl";

/** The keys in a text, as this keyboard has them. */
export const keyName = (text: string): string =>
  text.replace("Ctrl", CONTROL).replace("Escape", "Esc");
