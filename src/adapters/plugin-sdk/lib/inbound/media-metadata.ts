import { fromJson, getIn } from "../../../../domain/data.js";
import { asPositiveFiniteNumber } from "../coerce/numbers.js";
import { type InboundMediaFacts, toInboundMediaFacts } from "./media-facts.js";

const MAX_PROBED = 8;
const PROBE_MS = 3000;

/** The file is a stranger's, so no format that can name other files or addresses is read. */
const PROBE = [
  ...["-v", "error", "-of", "json", "-protocol_whitelist", "file"],
  ...["-format_whitelist", "aac,amr,avi,caf,flac,matroska,mov,mp3,ogg,wav"],
  ...["-select_streams", "v:0", "-show_entries", "format=duration:stream=width,height"],
];

const isPlayable = ({ kind, path }: InboundMediaFacts): boolean => !!path && (kind === "audio" || kind === "video");

const measured = async (facts: InboundMediaFacts): Promise<InboundMediaFacts> => {
  const { runFfprobe } = await import("../media/ffmpeg.js");
  const found = await runFfprobe([...PROBE, `file:${facts.path}`], { timeoutMs: PROBE_MS }).then(
    fromJson,
    () => undefined,
  );
  const size = (side: "width" | "height"): number | undefined =>
    facts[side] ?? (facts.kind === "video" ? asPositiveFiniteNumber(getIn(found, ["streams", 0, side])) : undefined);
  const durationMs = asPositiveFiniteNumber(Math.round(Number(getIn(found, ["format", "duration"])) * 1000));
  return { ...facts, durationMs: facts.durationMs ?? durationMs, width: size("width"), height: size("height") };
};

/** Adds the length and size of local audio and video, where FFmpeg is installed and can read them. */
export const toInboundMediaFactsWithMetadata = (
  ...args: Parameters<typeof toInboundMediaFacts>
): Promise<InboundMediaFacts[]> => {
  const all = toInboundMediaFacts(...args);
  const probed = all.filter(isPlayable).slice(0, MAX_PROBED);
  return Promise.all(all.map((facts) => (probed.includes(facts) ? measured(facts) : facts)));
};
