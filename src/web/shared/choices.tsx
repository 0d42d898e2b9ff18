// These controls choose among a few values.

import { formatCount } from "./format";

interface CheckboxProps {
  label: string;
  hint: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function Checkbox({ label, hint, checked, onChange }: CheckboxProps) {
  return (
    <label class="labelled" title={hint}>
      <input
        type="checkbox"
        checked={checked}
        onChange={({ currentTarget }) => onChange(currentTarget.checked)}
      />
      {label}
    </label>
  );
}

interface SelectProps<Value> {
  label: string;
  choices: Value[];
  chosen: Value;
  textOf: (value: Value) => string;
  onChoose: (value: Value) => void;
}

export function Select<Value>({ label, choices, chosen, textOf, onChoose }: SelectProps<Value>) {
  function onChange({ currentTarget }: { currentTarget: HTMLSelectElement }): void {
    const value = choices[currentTarget.selectedIndex];
    if (value !== undefined) onChoose(value);
  }
  return (
    <label class="labelled">
      <span class="muted">{label}</span>
      <select class="field" aria-label={label} value={choices.indexOf(chosen)} onChange={onChange}>
        {choices.map((value, at) => (
          <option key={at} value={at}>
            {textOf(value)}
          </option>
        ))}
      </select>
    </label>
  );
}

interface TabsProps<Tab extends string> {
  tabs: Tab[];
  shown: Tab;
  onShow: (tab: Tab) => void;
  counts?: Record<string, number>;
  /** By default a tab is its own title. */
  titles?: Record<Tab, string>;
}

export function Tabs<Tab extends string>({ tabs, shown, onShow, counts, titles }: TabsProps<Tab>) {
  return (
    <div class="tabs" role="tablist">
      {tabs.map((tab) => (
        <button
          key={tab}
          type="button"
          role="tab"
          aria-selected={tab === shown}
          onClick={() => onShow(tab)}
        >
          {titles?.[tab] ?? tab}{" "}
          {counts?.[tab] ? <span class="muted">{formatCount(counts[tab])}</span> : null}
        </button>
      ))}
    </div>
  );
}
