import * as Either from "effect/Either";
import type { CheckReport } from "../../domain/checks/report.js";
import { childrenOf, mapStrings } from "../../domain/data.js";
import { problemOf } from "../../domain/diagnostics/diagnostic.js";
import { KnownSecrets } from "../../domain/telemetry/known-secrets.js";
import { maskShapes } from "../../domain/telemetry/secret-shapes.js";
import type { Progress } from "../../services/ports/package-store.js";
import { settle } from "../presets/settle.js";
import { type CheckOptions, FIRST_STEP } from "./job.js";
import { inScratch } from "./scratch.js";
import { stage } from "./stage.js";
import { supervise } from "./supervise.js";

const MAX_TEXT_CHARS = 2_000;

const stringsIn = (value: unknown): ReadonlyArray<string> =>
  typeof value === "string" ? [value] : childrenOf(value).flatMap(([, child]) => stringsIn(child));

/** A secret may stand under any key, so every string that the user gave counts as one. */
const maskFor = ({ pluginConfig, workerProfile }: CheckOptions): ((text: string) => string) => {
  const known = new KnownSecrets();
  known.hold(stringsIn([pluginConfig, workerProfile]));
  return (text) => maskShapes(known.mask(text));
};

/** Checks a folder, a tarball or an npm package. By the time that it settles, nothing of the check is left. */
export const checkPlugin = (
  word: string,
  options: CheckOptions,
  {
    progress,
    timeoutMs,
    signal,
  }: { readonly progress: Progress; readonly timeoutMs: number; readonly signal: AbortSignal },
): Promise<CheckReport> =>
  inScratch(async (scratch) => {
    const { shownAs: subject, staged } = await settle(stage(word, scratch.dir, progress), signal);
    if (Either.isLeft(staged)) {
      const finding = { check: FIRST_STEP, level: "error" as const, ...problemOf(staged.left) };
      return {
        subject,
        steps: [{ name: FIRST_STEP }, { name: "load", skipped: "the package is faulty" }],
        findings: [finding],
      };
    }
    const mask = maskFor(options);
    const { findings, ...rest } = await supervise({ ...options, ...staged.right }, scratch, {
      timeoutMs,
      signal,
      mask,
    });
    const placed = (text: string): string => text.replaceAll(staged.right.root, () => subject);
    const shown = (text: string): string => {
      const clean = mask(text);
      return clean.length > MAX_TEXT_CHARS ? `${clean.slice(0, MAX_TEXT_CHARS)}…` : clean;
    };
    return {
      subject,
      ...rest,
      findings: mapStrings(findings, placed).map(({ counterexample, registration, ...finding }) => ({
        ...finding,
        message: shown(finding.message),
        fix: shown(finding.fix),
        ...(registration !== undefined && { registration: shown(registration) }),
        ...(counterexample !== undefined && { counterexample: shown(counterexample) }),
      })),
    };
  });
