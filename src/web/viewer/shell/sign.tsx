import type { ComponentChildren } from "preact";

export interface SignProps {
  /** Says in words what the symbol means, and names its key. */
  label: string;
  class?: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick: () => void;
  children: ComponentChildren;
}

/** Shows a small button with a symbol in place of words. */
export function Sign({ label, pressed, disabled, onClick, children, ...rest }: SignProps) {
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
