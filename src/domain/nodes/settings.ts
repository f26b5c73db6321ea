import * as Schema from "effect/Schema";
import { Strings, section } from "../decode.js";

/** `gateway.nodes`. Each list has two spellings, and a config may use both. */
export const NodeSettings = section({
  commands: section({ allow: Strings, deny: Strings }),
  allowCommands: Strings,
  denyCommands: Strings,
  pluginTools: section({ enabled: Schema.Boolean }),
});

export type NodeSettings = typeof NodeSettings.Type;
