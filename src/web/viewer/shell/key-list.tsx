import { Popover } from "../../shared/popover";
import { KEYS } from "../strings/shell";
import { TIMELINE_KEYS } from "../timeline/keys";
import { keyName } from "./key-names";

export function KeyList({ version }: { version: string }) {
  return (
    <Popover label={KEYS.label} shortcut="?">
      <div class="key-groups">
        {[{ title: KEYS.timeline, keys: TIMELINE_KEYS }, ...KEYS.groups].map(({ title, keys }) => (
          <div key={title} class="keys">
            <h2>{title}</h2>
            <ul>
              {keys.map(({ key, label }) => (
                <li key={label}>
                  {label} <kbd>{keyName(key)}</kbd>
                </li>
              ))}
            </ul>
          </div>
        ))}
      </div>
      <p class="muted colophon">{KEYS.version(version)}</p>
    </Popover>
  );
}
