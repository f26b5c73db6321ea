/** How a plugin's channels stand, from its manifest, the config and the environment. No code of its own is asked. */
import { getIn, isRecord, isText } from "../data.js";
import type { Candidate } from "./candidate.js";
import type { Surroundings } from "./enablement.js";
import type { Manifest } from "./manifest.js";

export const channelsOf = ({ channels = [], channelConfigs = {} }: Manifest): ReadonlyArray<string> => [
  ...new Set([...channels, ...Object.keys(channelConfigs)]),
];

type Subject = Pick<Candidate, "manifest" | "channel">;

/** The package's rule is the more exact, so it counts where there is one. */
const isSetByEnv = ({ manifest, channel }: Subject, id: string, variables: Surroundings["variables"]): boolean => {
  const isSet = (name: string): boolean => isText(getIn(variables, [name]));
  const { allOf = [], anyOf = [] } = ((channel?.id ?? id) === id && channel?.configuredState?.env) || {};
  if (allOf.length + anyOf.length > 0) return allOf.every(isSet) && (anyOf.length === 0 || anyOf.some(isSet));
  return (getIn(manifest.channelEnvVars, [id]) as ReadonlyArray<string> | undefined)?.some(isSet) ?? false;
};

/** Whether a channel that the plugin provides, or starts for, is configured and not disabled. */
export const hasChannelInUse = (
  plugin: Subject,
  { settings, variables }: Pick<Surroundings, "settings" | "variables">,
): boolean =>
  [...channelsOf(plugin.manifest), ...(plugin.manifest.activation?.onChannels ?? [])].some((id) => {
    const section = getIn(settings.channels, [id]);
    if (getIn(section, ["enabled"]) === false) return false;
    return (isRecord(section) && Object.keys(section).length > 0) || isSetByEnv(plugin, id, variables);
  });
