export { AssistantMessageEventStream, createAssistantMessageEventStream } from "../../domain/contract/event-stream.js";
