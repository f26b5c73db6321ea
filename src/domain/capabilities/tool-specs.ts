/** What a model is told of the host's own web and media tools. `web_search` is described by its provider. */
import type { JsonSchemaObject } from "../contract/values.js";

const text = (description: string) => ({ type: "string", description });
const flag = (description: string) => ({ type: "boolean", description });
const choice = (...values: ReadonlyArray<string>) => ({ type: "string", enum: values });
const whole = (minimum: number, maximum: number) => ({ type: "integer", minimum, maximum });
const texts = (maxItems: number, description: string) => ({
  type: "array",
  items: { type: "string" },
  maxItems,
  description,
});

const SOURCE = "a path in the workspace, or an http(s) URL";
const MAX_IMAGES_TO_VIEW = 20;

const spec = (label: string, description: string, properties: object, required: ReadonlyArray<string> = []) => ({
  label,
  description,
  parameters: { type: "object", properties, ...(required.length > 0 && { required }) } as JsonSchemaObject,
});

const timeoutMs = whole(1, 600_000);
const geometry = { size: text("Such as 1536x1024."), aspectRatio: text("Such as 16:9.") };

const generating = (mostImages: number) => ({
  action: { ...choice("generate", "list"), description: '"list" shows the providers and their models.' },
  prompt: text("What to make. Required, unless listing."),
  model: text("provider/model, in place of the configured ones."),
  image: text(`A reference image: ${SOURCE}.`),
  images: texts(mostImages, "More reference images."),
  filename: text("A name for the file."),
});

export const TOOL_SPECS = {
  web_fetch: spec(
    "Web Fetch",
    "Gets the readable text of a public web page.",
    {
      url: text("An http or https URL."),
      extractMode: choice("markdown", "text"),
      maxChars: { type: "integer", minimum: 1, description: "The most characters of the page to return." },
    },
    ["url"],
  ),
  tts: spec(
    "Text to Speech",
    "Turns text into speech, and saves it as an audio file.",
    { text: text("What to say."), channel: text("The channel whose audio format to use."), timeoutMs },
    ["text"],
  ),
  view_image: spec("View Image", "Has a vision model look at images, and answer in words.", {
    prompt: text("What to find out. By default, a description."),
    path: text(`An image: ${SOURCE}.`),
    paths: texts(MAX_IMAGES_TO_VIEW, "More images. Each is looked at alone."),
  }),
  image_generate: spec("Image Generation", "Makes an image, or edits reference images, and saves it as a file.", {
    ...generating(16),
    ...geometry,
    resolution: choice("1K", "2K", "4K"),
    quality: choice("low", "medium", "high", "xhigh", "max", "auto"),
    outputFormat: choice("png", "jpeg", "webp"),
    background: choice("transparent", "opaque", "auto"),
    count: whole(1, 4),
    timeoutMs,
  }),
  music_generate: spec("Music Generation", "Makes a piece of music, and saves it as a file.", {
    ...generating(10),
    lyrics: text("The words to sing."),
    instrumental: flag("No vocals."),
    durationSeconds: whole(1, 3_600),
    format: choice("mp3", "wav"),
  }),
  video_generate: spec("Video Generation", "Makes a video, and saves it as a file.", {
    ...generating(9),
    imageRoles: texts(10, "For each image: first_frame, last_frame or reference_image."),
    video: text(`A reference video: ${SOURCE}.`),
    videos: texts(4, "More reference videos."),
    videoRoles: texts(5, "For each video, its role."),
    audioRef: text(`A reference sound: ${SOURCE}.`),
    audioRefs: texts(3, "More reference sounds."),
    audioRoles: texts(4, "For each sound, its role."),
    ...geometry,
    resolution: text("Such as 720P."),
    durationSeconds: whole(1, 3_600),
    audio: flag("With sound."),
    watermark: flag("With the provider's watermark."),
    providerOptions: { type: "object", additionalProperties: true, description: "The provider's own options." },
    timeoutMs,
  }),
};
