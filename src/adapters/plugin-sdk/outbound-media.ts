export * from "./lib/media/hosted.js";
export { loadOutboundMediaFromUrl, type OutboundMediaLoadOptions } from "./lib/media/outbound.js";
