export { parseInlineDirectives, sanitizeReplyDirectiveId } from "../../domain/messaging/directives.js";
export * from "./string-coerce-runtime.js";
export * from "./text-chunking.js";
export * from "./text-utility-runtime.js";
