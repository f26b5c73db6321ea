import { getIn } from "../data.js";
import type { GatewayEvent } from "./events.js";

const REMEMBERED = 10_000;

/** The replica that took a turn over and the one that accepted it may both tell of its end. Clients hear it once. */
export class RunEnds {
  private readonly ends = new Map<unknown, string>();

  /** Call it once for each event, in order. */
  isRepeat({ event, payload, connIds }: GatewayEvent): boolean {
    const at = (...path: ReadonlyArray<string>): unknown => getIn(payload, path);
    const runId = at("runId");
    if (event === "agent" && at("stream") === "lifecycle") {
      const phase = at("data", "phase");
      if (phase === "start") this.ends.delete(runId);
      return (phase === "end" || phase === "error") && this.ends.has(runId);
    }
    if (event !== "chat" || connIds || at("stopReason") === undefined) return false;
    const end = JSON.stringify([at("state"), at("stopReason"), at("message", "timestamp"), at("problem", "code")]);
    if (this.ends.get(runId) === end) return true;
    this.ends.set(runId, end);
    if (this.ends.size > REMEMBERED) this.ends.delete(this.ends.keys().next().value);
    return false;
  }
}
