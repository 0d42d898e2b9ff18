// These types describe what `advise --json` prints for a profile. docs/slow-step.md defines the
// figures. All times are means for one step of one rank.

import type { EntryId, RawNs } from "./profile";

export interface Advice {
  /** Null if the profile has no work of a device. */
  step_ns: number | null;
  /** Sorted by saving. Those without an estimate come last. */
  advice: AdviceItem[];
  /** Each of these saves less than 1% of a step. */
  small_advice: AdviceItem[];
  rank: number | null;
  /** Null if the rank is known only from an output of msprof-analyze. */
  entry: EntryId | null;
  rank_count: number;
  /** 0 if the whole capture stands for a step. */
  steps: number;
  parts: StepPart[];
  groups: { group: string | null; transfer_ns: number; wait_ns: number; unsplit_ns: number }[];
  flops: number | null;
  has_all_flops: boolean;
  /** From 0 to 1. */
  mfu: number | null;
  peak: Rates & { basis: string | null };
  /** What the good kernels of this run reach. */
  reached: Rates;
  kernels: KernelRate[];
  warnings: { code: string; path: string | null; message: string }[];
  /** The advice is incomplete until these ranks are parsed. */
  unparsed: EntryId[];
}

export interface Rates {
  tflops: number | null;
  gb_per_s: number | null;
}

export interface KernelForm {
  type: string;
  input_shapes: string | null;
}

export interface AdviceItem {
  kind: string;
  rule: string;
  saving_ns: number | null;
  is_upper_bound: boolean;
  title: string;
  evidence: string[];
  remedy: string;
  where: string[];
  ranks: number[];
  time_ns: number | null;
  count: number | null;
  /** The longest case on the timeline. */
  example: { start_ns: RawNs; dur_ns: number } | null;
  kernel: KernelForm | null;
}

export type Activity = "computing" | "communication" | "copy" | "idle" | "other";

export interface StepPart {
  cause: string;
  label: string;
  activity: Activity;
  time_ns: number;
}

export interface KernelRate extends KernelForm, Rates {
  label: string;
  name: string;
  calls: number;
  time_ns: number;
  /** These two are for one call. */
  flops: number | null;
  bytes: number | null;
  pipe: string | null;
  limit: string | null;
  pipes: Record<string, number> | null;
}
