export * from "./account-core.js";
export { type ChannelAccountKeyPolicy, resolveAccountKey } from "./lib/accounts/entries.js";
