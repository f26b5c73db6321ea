export {
  type AllowlistMatch,
  type AllowlistMatchSource,
  type CompiledAllowlist,
  compileAllowlist,
  firstDefined,
  formatAllowFromLowercase,
  formatAllowlistMatchMeta,
  formatNormalizedAllowFromEntries,
  isNormalizedSenderAllowed,
  isSenderIdAllowed,
  resolveAllowlistCandidates,
  resolveAllowlistMatchByCandidates,
  resolveAllowlistMatchSimple,
  resolveCompiledAllowlistMatch,
} from "./lib/access/allow-lists.js";
export * from "./lib/access/lookups.js";
export { mergeDmAllowFromSources, resolveGroupAllowFromSources } from "./lib/access/sources.js";
export { isAllowedParsedChatSender } from "./lib/targets/chats.js";
