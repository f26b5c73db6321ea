export * from "./lib/config-schema/channel.js";
