import type { ComponentChildren } from "preact";
import { Fact, Name } from "./controls";
import { Popover } from "./popover";
import { type Theme, toggleTheme, useTheme } from "./theme";

export function TopBar({ command, children }: { command: string; children: ComponentChildren }) {
  return (
    <header class="top-bar">
      <span class="brand">
        <b>ascendtool</b> {command}
      </span>
      {children}
      <ThemeButton labels={{ light: "Light theme", dark: "Dark theme" }} />
    </header>
  );
}

/** The button is labelled with the theme that it switches to. */
export function ThemeButton({ labels }: { labels: Record<Theme, string> }) {
  const label = labels[useTheme() === "dark" ? "light" : "dark"];
  return (
    <button type="button" class="button" aria-label={label} title={label} onClick={toggleTheme}>
      <span class="theme-sign" />
    </button>
  );
}

/** Lists the inputs of a run, and leaves out those that it did not have. */
export function Sources({ sources }: { sources: Record<string, string | null> }) {
  return (
    <dl class="sources">
      {Object.entries(sources).map(
        ([term, text]) =>
          text && (
            <Fact key={term} term={term}>
              <Name text={text} />
            </Fact>
          ),
      )}
    </dl>
  );
}

export function Warnings({ warnings }: { warnings: string[] }) {
  if (warnings.length === 0) return null;
  return (
    <Popover label="Warnings" count={warnings.length} tone="warn">
      <ul class="warnings">
        {warnings.map((warning, at) => (
          <li key={at}>{warning}</li>
        ))}
      </ul>
    </Popover>
  );
}

export function Keys({
  keys,
  version,
}: {
  keys: { key: string; label: string }[];
  version: string;
}) {
  return (
    <Popover label="Keys" shortcut="?">
      <ul class="keys">
        {keys.map(({ key, label }) => (
          <li key={label}>
            {label} <kbd>{key}</kbd>
          </li>
        ))}
      </ul>
      <p class="muted colophon">Written by ascendtool {version}</p>
    </Popover>
  );
}
