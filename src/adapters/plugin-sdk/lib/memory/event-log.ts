/** In a workspace. */
export const EVENT_LOG = "memory/.dreams/events.jsonl";
