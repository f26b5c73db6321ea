import type { OpenClawConfig } from "../contract/values.js";
import { formatIssues } from "../data.js";
import { all, type Shape, where } from "../shape.js";

const MIB = 1024 * 1024;
const DEFAULT_LIMITS_MB = { image: 32, audio: 32, video: 128 };

/** The most that one file may weigh, whether a provider has made it or is to be given it as a reference. */
export const mediaLimit = (config: OpenClawConfig, kind: keyof typeof DEFAULT_LIMITS_MB): number =>
  Math.floor((config.agents?.defaults?.mediaMaxMb ?? DEFAULT_LIMITS_MB[kind]) * MIB);

export const bytesUpTo = (limit: number): Shape =>
  all(
    where((value) => ArrayBuffer.isView(value) && value.byteLength > 0, "must be a Buffer that is not empty"),
    where(
      (value) => (value as Uint8Array).byteLength <= limit,
      `is over the limit of ${limit} bytes (agents.defaults.mediaMaxMb)`,
    ),
  );

/** It throws for a malformed answer, so that the provider counts as failed, and the next is tried. */
export const checked = <A>(shape: Shape, answer: A): A => {
  const issue = shape(answer);
  if (issue) throw new Error(`${formatIssues([issue], ["result"])}.`);
  return answer;
};
