export { type ChannelToolSend, extractToolSend } from "./lib/tools/channel-actions.js";
