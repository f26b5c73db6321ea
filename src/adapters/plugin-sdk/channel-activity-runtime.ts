export { recordChannelActivity } from "./lib/status/activity.js";
