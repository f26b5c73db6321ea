/** Tool parameters that name where a message goes. */
import { asTypebox } from "../tools/typebox-marks.js";

type Options = { description?: string };

export const channelTargetSchema = (options?: Options) =>
  asTypebox<string>(
    { type: "string", description: options?.description ?? "A conversation's or a person's id or name." },
    "String",
  );

export const channelTargetsSchema = (options?: Options) =>
  asTypebox<string[]>({ type: "array", items: channelTargetSchema(options) }, "Array");
