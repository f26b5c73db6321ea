export { readByteStreamWithLimit, readResponseTextPrefix, readResponseWithLimit } from "./lib/http/streams.js";
