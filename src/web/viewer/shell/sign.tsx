import type { ComponentChildren } from "preact";

interface Props {
  /** Says in words what the sign stands for, and names its key. */
  label: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick: () => void;
  children: ComponentChildren;
}

/** A small button that shows a sign in place of words. */
export function Sign({ label, pressed, disabled, onClick, children }: Props) {
  return (
    <button
      type="button"
      class="sign"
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
