export const TIMELINE_KEYS: { key: string; label: string }[] = [];
