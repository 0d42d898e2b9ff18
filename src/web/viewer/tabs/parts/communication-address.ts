// Reads and writes the Communication tab's part of the address. Summary uses them too.

import type { Collective } from "../../api/timeline";
import type { Session } from "../../shell/session";
import { recordSetting } from "../../shell/settings";

export interface Call {
  step: string;
  name: string;
}

interface LinkEnds {
  source: number;
  target: number;
  transport: string;
}

/** `comm.group` has this value for all groups. No hash looks like it. */
export const ALL_GROUPS = "all";

/** These settings are cleared, because they mean nothing in another cluster, group or step. */
export const CLEARED_SETTINGS = {
  "comm.call": null,
  "comm.align": null,
  "comm.zoom": null,
  "comm.operator": null,
  "comm.cells": null,
};

export const linkText = (link: LinkEnds) => `${link.source}_${link.target}_${link.transport}`;

export const callText = ({ step, name }: Call) => JSON.stringify({ step, name });

export const isSameCall = (a: Call | undefined, b: Call | undefined) =>
  a !== undefined && a.name === b?.name && a.step === b.step;

export function callSetting(session: Session, key: string): Call | undefined {
  const { step, name } = recordSetting(session, key) ?? {};
  return name ? { step: step ?? "", name } : undefined;
}

/** Opens the heatmap on a link, with no filter that could hide it. */
export function showLink(session: Session, link: LinkEnds, step: string | null): void {
  session.set({
    ...CLEARED_SETTINGS,
    tab: "communication",
    "comm.view": "links",
    "comm.group": null,
    "comm.step": step,
    "comm.link": linkText(link),
    "comm.measure": null,
    "comm.least": null,
    "comm.most": null,
  });
}

/** Without a zoom of its own, the picture zooms in on the chosen call. */
export function showCall(session: Session, collective: Collective): void {
  session.set({
    ...CLEARED_SETTINGS,
    cluster: String(collective.cluster),
    "comm.view": "calls",
    "comm.group": collective.group,
    "comm.step": collective.step,
    "comm.call": callText(collective),
    "comm.rank": String(collective.rank),
  });
}
