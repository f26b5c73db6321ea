/** Settings that an account, its channel and the whole config may each have. */
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { normalizeAccountId } from "../../account-id.js";
import type { ContextVisibilityMode } from "../access/context-visibility.js";
import { asBoolean } from "../coerce/booleans.js";
import { findHost } from "../host.js";
import { resolveAccountEntry } from "./entries.js";
import { accountsOf, sectionOf } from "./section.js";

export const resolveDefaultContextVisibility = (cfg: OpenClawConfig): ContextVisibilityMode | undefined =>
  cfg.channels?.defaults?.contextVisibility;

/** Whose quoted and earlier messages the model may see. */
export const resolveChannelContextVisibilityMode = (params: {
  cfg: OpenClawConfig;
  channel: string;
  accountId?: string | null;
  configuredContextVisibility?: ContextVisibilityMode;
}): ContextVisibilityMode => {
  const section = sectionOf(params.cfg, params.channel);
  const account = resolveAccountEntry(accountsOf(section), normalizeAccountId(params.accountId));
  const written = (account?.contextVisibility ?? section?.contextVisibility) as ContextVisibilityMode | undefined;
  return params.configuredContextVisibility ?? written ?? resolveDefaultContextVisibility(params.cfg) ?? "all";
};

interface NativeSettings {
  providerSetting?: boolean | "auto";
  globalSetting?: boolean | "auto";
}

const chosen = (settings: NativeSettings): boolean | undefined =>
  asBoolean(settings.providerSetting ?? settings.globalSetting);

export const isNativeCommandsExplicitlyDisabled = (settings: NativeSettings): boolean => chosen(settings) === false;

/** `auto` is what the caller says, else what the registered channel's `commands` adapter does. */
const isNative =
  (auto: "nativeCommandsAutoEnabled" | "nativeSkillsAutoEnabled") =>
  (params: NativeSettings & { providerId: string; autoDefault?: boolean }): boolean =>
    chosen(params) ?? params.autoDefault ?? findHost()?.channels.find(params.providerId)?.commands?.[auto] === true;

export const resolveNativeCommandsEnabled = isNative("nativeCommandsAutoEnabled");

export const resolveNativeSkillsEnabled = isNative("nativeSkillsAutoEnabled");
