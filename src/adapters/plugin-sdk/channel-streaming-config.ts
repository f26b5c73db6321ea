export { getChannelStreamingConfigObject, resolveChannelStreamingNativeTransport } from "./lib/drafts/settings.js";
