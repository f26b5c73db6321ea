import * as Layer from "effect/Layer";
import { Telemetry } from "../../services/telemetry.js";

export const telemetryLayer = Layer.succeed(Telemetry, { begin: () => undefined });
