import * as Layer from "effect/Layer";
import { TelemetryExport } from "../../services/telemetry-export.js";

export const telemetryExportLayer = Layer.succeed(TelemetryExport, {});
