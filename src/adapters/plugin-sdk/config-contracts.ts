export type { OpenClawConfig } from "../../domain/contract/values.js";
