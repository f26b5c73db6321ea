import type { Open } from "../../../../domain/contract/values.js";

export type Entries = ReadonlyArray<string | number>;

export type DmPolicy = "pairing" | "allowlist" | "open" | "disabled";

export type GroupPolicy = "allowlist" | "open" | "disabled";

export type AccessDecision = "allow" | "block" | "pairing";

export type AccessGroupConfig = Open<{ type: string; members?: Record<string, string[]> }>;

export type AccessGroups = Record<string, AccessGroupConfig>;
