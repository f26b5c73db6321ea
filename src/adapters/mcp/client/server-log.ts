import type { Readable } from "node:stream";
import type { LocalEndpoint } from "../../../domain/mcp/server.js";
import { MAX_QUOTE_LENGTH, withoutSecrets } from "./quoting.js";

const MAX_LINES_PER_SECOND = 200;
const MAX_LINE_LENGTH = 2_000;

/** More is kept than is shown, so that a secret is still whole when it is looked for. */
const KEPT_LENGTH = 4 * MAX_LINE_LENGTH;

/** The pause after each read of a flood. The server then waits on its pipe, and the host's time stays its own. */
const FLOOD_PAUSE_MS = 10;

interface ServerLog {
  readonly add: (line: string) => void;
  /** The end of the standard error, fit for an error's message. */
  readonly lastWords: () => string;
}

/** Passes on a local server's standard error, a line at a time and at a bounded rate. */
export const serverLog = (endpoint: LocalEndpoint, stderr: Readable, log: (line: string) => void): ServerLog => {
  let [tail, unfinished] = ["", ""];
  let [secondBegan, lines] = [0, 0];

  const hasRoom = (): boolean => {
    const now = performance.now();
    if (now - secondBegan >= 1_000) [secondBegan, lines] = [now, 0];
    return lines < MAX_LINES_PER_SECOND;
  };

  const add = (raw: string): void => {
    if (!hasRoom()) return;
    const line = withoutSecrets(endpoint, raw.slice(0, KEPT_LENGTH)).slice(0, MAX_LINE_LENGTH);
    if (line) log(line);
    if (++lines === MAX_LINES_PER_SECOND) log(`(Lines past ${MAX_LINES_PER_SECOND} a second are left out.)`);
  };

  stderr.setEncoding("utf8").on("data", (chunk: string) => {
    tail = (tail + chunk).slice(-KEPT_LENGTH);
    const end = chunk.lastIndexOf("\n");
    if (end >= 0 && hasRoom()) (unfinished + chunk.slice(0, end)).split("\n", MAX_LINES_PER_SECOND).forEach(add);
    unfinished = (end < 0 ? unfinished + chunk : chunk.slice(end + 1)).slice(0, KEPT_LENGTH);
    if (hasRoom() && chunk.length < KEPT_LENGTH) return;
    stderr.pause();
    setTimeout(() => stderr.resume(), FLOOD_PAUSE_MS);
  });
  stderr.on("end", () => add(unfinished));

  return { add, lastWords: () => withoutSecrets(endpoint, tail).slice(-MAX_QUOTE_LENGTH) };
};
