/** Fits a request for a picture, a track or a video to what one provider's model says that it can do. */
import type { Open, Untyped } from "../contract/values.js";
import { getIn } from "../data.js";
import {
  nearestBy,
  normalizeDurationToClosestMax,
  resolveClosestAspectRatio,
  resolveClosestResolution,
  resolveClosestSize,
} from "../messaging/geometry.js";
import type { GenerationKind } from "./families/generation.js";

/** Reads one of the model's capabilities. */
type Can = (name: string) => Untyped;

/** Gives the value to send, or nothing where the model has no use for the hint. */
type Hint = (can: Can, request: Open, value: Untyped) => unknown;

const ifIt =
  (flag: string, hint: Hint = (_can, _request, value) => value): Hint =>
  (can, request, value) =>
    can(flag) ? hint(can, request, value) : undefined;

const among =
  (list: string, withoutList = false): Hint =>
  (can, _request, value) =>
    (can(list)?.includes(value) ?? withoutList) ? value : undefined;

const shapeAsked = ({ size, aspectRatio }: Open) => ({ requestedSize: size, requestedAspectRatio: aspectRatio });

const geometry: Record<string, Hint> = {
  size: ifIt("supportsSize", (can, request) =>
    resolveClosestSize({ ...shapeAsked(request), supportedSizes: can("sizes") }),
  ),
  aspectRatio: ifIt("supportsAspectRatio", (can, request) =>
    resolveClosestAspectRatio({ ...shapeAsked(request), supportedAspectRatios: can("aspectRatios") }),
  ),
  resolution: ifIt("supportsResolution", (can, _request, requestedResolution) =>
    resolveClosestResolution({ requestedResolution, supportedResolutions: can("resolutions") }),
  ),
};

const duration: Hint = (can, _request, seconds) =>
  nearestBy<number>(can("supportedDurationSeconds") ?? [], (other) => [Math.abs(other - seconds), -other]) ??
  normalizeDurationToClosestMax(seconds, can("maxDurationSeconds"));

const HINTS: Record<GenerationKind, Record<string, Hint>> = {
  image: { ...geometry, quality: among("qualities"), outputFormat: among("formats"), background: among("backgrounds") },
  music: {
    lyrics: ifIt("supportsLyrics"),
    instrumental: ifIt("supportsInstrumental"),
    durationSeconds: ifIt("supportsDuration", duration),
    format: ifIt("supportsFormat", among("supportedFormats", true)),
  },
  video: { ...geometry, durationSeconds: duration, audio: ifIt("supportsAudio"), watermark: ifIt("supportsWatermark") },
};

/** A model that takes only one of these two is given it in place of the other. */
const STANDS_FOR: Readonly<Record<string, string>> = { size: "aspectRatio", aspectRatio: "size" };

const modeOf = (kind: GenerationKind, { inputImages, inputVideos }: Open): string => {
  if (kind === "video" && inputVideos?.length) return "videoToVideo";
  if (!inputImages?.length) return "generate";
  return kind === "video" ? "imageToVideo" : "edit";
};

const readerOf = (capabilities: Open | undefined, mode: string, model: string): Can => {
  const flat = { ...capabilities, ...capabilities?.geometry, ...capabilities?.output, ...capabilities?.[mode] };
  const byPrefix = (name: string) =>
    Object.entries(flat[`${name}ByModelPrefix`] ?? {})
      .filter(([prefix]) => model.startsWith(prefix))
      .sort(([a], [b]) => b.length - a.length)[0]?.[1];
  return (name) => getIn(flat, [`${name}ByModel`, model]) ?? byPrefix(name) ?? flat[name];
};

/** What cannot be left out or bent without making something else than was asked for. */
const refusalOf = (kind: GenerationKind, mode: string, can: Can, request: Open): string | undefined => {
  if (mode !== "generate" && !can("enabled")) return "It takes no such reference.";
  const counts: ReadonlyArray<readonly [string, number | undefined, number | undefined]> = [
    ["reference images", request.inputImages?.length, can("maxInputImages")],
    ["reference videos", request.inputVideos?.length, can("maxInputVideos")],
    ["reference sounds", request.inputAudios?.length, can("maxInputAudios") ?? 0],
    ["images in one call", request.count, can("maxCount")],
    [
      "seconds",
      kind === "video" && !can("supportedDurationSeconds") ? request.durationSeconds : 0,
      can("maxDurationSeconds"),
    ],
  ];
  const [what, , most] = counts.find(([, asked = 0, limit = asked]) => asked > limit) ?? [];
  if (what) return `It takes at most ${most} ${what}.`;
  const types = can("providerOptions");
  const stray = Object.entries(request.providerOptions ?? {}).find(
    ([key, value]) => types && types[key] !== typeof value,
  );
  return stray && `It takes no providerOptions.${stray[0]} of that type.`;
};

interface Fitted {
  readonly hints: Open;
  readonly ignoredOverrides: { key: string; value: unknown }[];
  readonly normalization: Record<string, Open>;
}

/** Every hint is passed on, changed and told in `normalization`, or dropped and told in `ignoredOverrides`. */
export const fitted = (
  kind: GenerationKind,
  capabilities: Open | undefined,
  model: string,
  request: Open,
): Fitted | { readonly refused: string } => {
  const mode = modeOf(kind, request);
  const can = readerOf(capabilities, mode, model);
  const refused = refusalOf(kind, mode, can, request);
  if (refused) return { refused };
  const result: Fitted = { hints: {}, ignoredOverrides: [], normalization: {} };
  for (const [key, hint] of Object.entries(HINTS[kind])) {
    const requested = request[key];
    if (requested === undefined) continue;
    const applied = hint(can, request, requested);
    const other = STANDS_FOR[key];
    const derived = other && request[other] === undefined ? HINTS[kind][other]?.(can, request, undefined) : undefined;
    if (applied !== undefined) {
      result.hints[key] = applied;
      if (applied !== requested) result.normalization[key] = { requested, applied };
    } else if (other && derived !== undefined) {
      result.hints[other] = derived;
      result.normalization[other] = { applied: derived, derivedFrom: key };
    } else result.ignoredOverrides.push({ key, value: requested });
  }
  return result;
};
