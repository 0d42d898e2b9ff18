// This folder holds every word that the viewer shows, so that it can be translated in one place.

export const SHELL = {
  card: (rank: number, capture: number) => `card ${rank}${capture ? `, capture ${capture}` : ""}`,
};
