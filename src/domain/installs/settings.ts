import * as Schema from "effect/Schema";

/** Keys under `security`. The policy is decoded when something is installed, so a fault in it stops only installs. */
export const installSettings = { installPolicy: Schema.Unknown };
