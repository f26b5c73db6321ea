import type { Open } from "../../../../domain/contract/values.js";

export type { DmPolicy, GroupPolicy } from "../../../../domain/contract/channel-setup.js";

export type Entries = ReadonlyArray<string | number>;

export type AccessDecision = "allow" | "block" | "pairing";

export type AccessGroupConfig = Open<{ type: string; members?: Record<string, string[]> }>;

export type AccessGroups = Record<string, AccessGroupConfig>;
