export {
  createInboundDebouncer,
  type InboundDebounceCreateParams,
  resolveInboundDebounceMs,
} from "./lib/inbound/debounce.js";
