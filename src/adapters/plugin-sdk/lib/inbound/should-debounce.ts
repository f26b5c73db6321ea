import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { isText } from "../../../../domain/data.js";
import { type CommandNormalizeOptions, isControlCommandMessage } from "../commands/detection.js";

/** Only plain text waits. Joined to other messages, a command would no longer be one. */
export const shouldDebounceTextInbound = (params: {
  text: string | null | undefined;
  cfg: OpenClawConfig;
  hasMedia?: boolean;
  commandOptions?: CommandNormalizeOptions;
  allowDebounce?: boolean;
}): boolean =>
  params.allowDebounce !== false &&
  !params.hasMedia &&
  isText(params.text) &&
  !isControlCommandMessage(params.text.trim(), params.cfg, params.commandOptions);
