/** How a plugin's channels stand, from its manifest, the config and the environment. No code of its own is asked. */
import { findSecretRefs } from "../config/secret-ref.js";
import { getIn, type Issue, isRecord, isText, type Path, startsWith } from "../data.js";
import type { Candidate } from "./candidate.js";
import type { Surroundings } from "./enablement.js";
import type { Manifest } from "./manifest.js";

export const channelsOf = ({ channels = [], channelConfigs = {} }: Manifest): ReadonlyArray<string> => [
  ...new Set([...channels, ...Object.keys(channelConfigs)]),
];

/** Whether a place in a channel's section is in a part that is switched off: the channel, an account, or a feature. */
export const isSwitchedOff = (section: unknown, path: Path): boolean =>
  path.some((_, depth) => getIn(section, [...path.slice(0, depth), "enabled"]) === false);

/** A reference that stays unresolved stands for a string, so a schema that has no room for it finds no fault. */
export const besideReferences = (issues: ReadonlyArray<Issue>, section: unknown): ReadonlyArray<Issue> => {
  const references = findSecretRefs(section);
  return issues.filter((issue) => !references.some(({ path }) => startsWith(issue.path, path)));
};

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
