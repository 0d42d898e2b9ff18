import type { ComponentChildren } from "preact";

interface SymbolButtonProps {
  /** Says in words what the symbol means, and names its key. */
  label: string;
  class?: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick: () => void;
  children: ComponentChildren;
}

/** Shows a small button with a symbol in place of words. */
export function SymbolButton({
  label,
  pressed,
  disabled,
  onClick,
  children,
  ...rest
}: SymbolButtonProps) {
  return (
    <button
      type="button"
      class={rest.class ?? "sign"}
      aria-label={label}
      title={label}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={onClick}
    >
      {children}
    </button>
  );
}

/** The icons are strokes within a box of 12 by 12. */
const PATHS = {
  chevron: "M4.5 2.5 8 6 4.5 9.5",
  up: "M3 7.5 6 4.5 9 7.5",
  down: "M3 4.5 6 7.5 9 4.5",
  pin: "M3.5 1.5h5M4.5 1.5v3L2.5 7.5h7L7.5 4.5v-3M6 7.5V11",
  flag: "M2.5 11V1.5h7L8 4l1.5 2.5h-7",
  cross: "M3 3l6 6M9 3 3 9",
  goTo: "M1.5 6h7M6 3l3 3-3 3M10.5 2.5v7",
  grip: "M2.5 3.5h7M2.5 6h7M2.5 8.5h7",
  minus: "M2.5 6h7",
  plus: "M2.5 6h7M6 2.5v7",
};

type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`stroke-icon ${name}-icon`} viewBox="0 0 12 12" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton({
  icon,
  ...button
}: Omit<SymbolButtonProps, "children"> & { icon: IconName }) {
  return (
    <SymbolButton {...button}>
      <Icon name={icon} />
    </SymbolButton>
  );
}
