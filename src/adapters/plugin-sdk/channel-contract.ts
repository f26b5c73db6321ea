export type * from "./lib/types/channel.js";
