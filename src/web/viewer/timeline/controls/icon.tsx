/** Strokes within a box of 12 by 12. */
const PATHS = {
  chevron: "M4.5 2.5 8 6 4.5 9.5",
  down: "M3 4.5 6 7.5 9 4.5",
  pin: "M3.5 1.5h5M4.5 1.5v3L2.5 7.5h7L7.5 4.5v-3M6 7.5V11",
  flag: "M2.5 11V1.5h7L8 4l1.5 2.5h-7",
  cross: "M3 3l6 6M9 3 3 9",
  goTo: "M1.5 6h7M6 3l3 3-3 3M10.5 2.5v7",
  grip: "M2.5 3.5h7M2.5 6h7M2.5 8.5h7",
  minus: "M2.5 6h7",
  plus: "M2.5 6h7M6 2.5v7",
};

export function Icon({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg class={`stroke-icon ${name}-icon`} viewBox="0 0 12 12" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface ButtonProps {
  icon: keyof typeof PATHS;
  label: string;
  class?: string;
  pressed?: boolean;
  onClick: () => void;
}

export function IconButton({ icon, label, pressed, onClick, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      class={rest.class ?? "icon-button"}
      title={label}
      aria-label={label}
      aria-pressed={pressed}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
