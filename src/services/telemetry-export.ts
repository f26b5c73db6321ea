import * as Context from "effect/Context";

export class TelemetryExport extends Context.Tag("chela/TelemetryExport")<TelemetryExport, object>() {}
