// The theme follows the system, unless the user has chosen the other one.

import { useLayoutEffect, useState } from "preact/hooks";

export type Theme = "light" | "dark";

/** A canvas can paint with these variables of theme.css. */
export type Colour =
  | "surface"
  | "hairline"
  | "grid"
  | "text"
  | "muted"
  | "accent"
  | "accent-tint"
  | "bad"
  | "warn"
  | "warn-tint"
  | "warn-mark"
  | "series-1"
  | "series-2"
  | "series-2-soft";

const STORAGE_KEY = "ascendtool-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<(theme: Theme) => void>();
let override = storedOverride();

const systemTheme = (): Theme => (prefersDark.matches ? "dark" : "light");
const currentTheme = (): Theme => override ?? systemTheme();

export function startTheme(): void {
  prefersDark.addEventListener("change", applyTheme);
  applyTheme();
}

/** Toggling back to the system's theme follows the system again. */
export function toggleTheme(): void {
  const other = currentTheme() === "dark" ? "light" : "dark";
  override = other === systemTheme() ? null : other;
  storeOverride();
  applyTheme();
}

export function useTheme(): Theme {
  const [theme, setTheme] = useState(currentTheme);
  useLayoutEffect(() => {
    listeners.add(setTheme);
    return () => void listeners.delete(setTheme);
  }, []);
  return theme;
}

export function colour(name: Colour): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function applyTheme(): void {
  document.documentElement.dataset.theme = currentTheme();
  for (const listener of listeners) listener(currentTheme());
}

function storedOverride(): Theme | null {
  try {
    const stored = localStorage.getItem(STORAGE_KEY);
    return stored === "light" || stored === "dark" ? stored : null;
  } catch {
    return null;
  }
}

function storeOverride(): void {
  try {
    if (override) localStorage.setItem(STORAGE_KEY, override);
    else localStorage.removeItem(STORAGE_KEY);
  } catch {
    // CI servers show artefacts in a sandbox without storage. The choice then lasts for the visit.
  }
}
