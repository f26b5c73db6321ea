import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { findProgram } from "../../../src/adapters/plugin-sdk/lib/media/ffmpeg.js";
import * as media from "../../../src/adapters/plugin-sdk/media-runtime.js";
import { loadWebMedia, optimizeImageToPng } from "../../../src/adapters/plugin-sdk/web-media.js";
import { fc } from "../../support/property.js";
import { makeHost } from "../web/support.js";
import { mediaHost, PNG, put, scratch } from "./support.js";

const withProgram = (script: string) => {
  const dir = scratch();
  put(join(dir, "ffmpeg"), `#!/bin/sh\n${script}`, 0o700);
  return makeHost({ PATH: dir }).run;
};

it("hands the program its arguments as they are", async () => {
  const run = withProgram('printf "%s|" "$@"');
  expect(await run(() => media.runFfmpeg(["a b", "$(id)", "; exit 1"]))).toBe("a b|$(id)|; exit 1|");
});

it("says how to get a program that is absent", async () => {
  const { run } = makeHost({ PATH: scratch() });
  await expect(run(() => media.runFfprobe([]))).rejects.toThrow("ffprobe is not on the PATH. Install FFmpeg");
  const error = await run(() => media.resizeToJpeg({ buffer: PNG, maxSide: 1, quality: 80 })).catch((e) => e);
  expect(media.isImageProcessorUnavailableError(error)).toBe(true);
});

it.each([
  ["fails", "echo bad input >&2; exit 3", {}, "ended with 3: bad input"],
  ["writes without end", "while :; do echo more; done", { maxBufferBytes: 100 }, "more than 100 bytes"],
  ["hangs", "exec /bin/sleep 60", { timeoutMs: 1 }, "was stopped"],
])("rejects when the program %s", async (_, script, options, message) => {
  await expect(withProgram(script)(() => media.runFfmpeg([], options))).rejects.toThrow(message);
});

it("takes any bytes for an image's header without throwing", async () => {
  const start = fc.constantFrom("\xff\xd8\xff\xe1\0\x20Exif\0\0", "\xff\xd8\xff", "\x89PNG", "GIF8", "RIFF....WEBP");
  await fc.assert(
    fc.asyncProperty(start, fc.uint8Array(), async (magic, rest) => {
      const size = await media.getImageMetadata(Buffer.concat([Buffer.from(magic, "latin1"), rest]));
      expect(size === null || size.width * size.height > 0).toBe(true);
    }),
  );
});

describe.skipIf(!findProgram("ffmpeg"))("with the real ffmpeg", () => {
  const make = async (source: string, name: string, ...args: string[]) => {
    const path = join(scratch(), name);
    await media.runFfmpeg(["-v", "error", "-f", "lavfi", "-i", source, ...args, path]);
    return readFileSync(path);
  };

  it.each(["png", "jpg", "gif", "webp"])("measures and resizes a %s", async (extension) => {
    const buffer = await make("testsrc=size=200x100", `a.${extension}`, "-frames:v", "1");
    const resized = (maxSide) => media.resizeToJpeg({ buffer, maxSide, quality: 80 }).then(media.getImageMetadata);
    expect([await media.getImageMetadata(buffer), await resized(50), await resized(900)]).toEqual([
      { width: 200, height: 100 },
      { width: 50, height: 25 },
      { width: 200, height: 100 },
    ]);
    expect(await media.detectMime(await optimizeImageToPng(buffer, 99_999))).toBe("image/png");
  });

  it("shrinks an image to fit the limit", async () => {
    const { run, state } = await mediaHost({ env: { PATH: process.env.PATH } });
    const buffer = await make("testsrc=size=400x400", "a.png", "-frames:v", "1", "-compression_level", "0");
    const loaded = await run(() => loadWebMedia(put(join(state, "media/a.png"), buffer), 50_000));
    expect([loaded.fileName, loaded.buffer.length <= 50_000]).toEqual(["a.jpg", true]);
  });

  it("makes Opus of audio, and measures video", async () => {
    const buffer = await media.transcodeAudioBufferToOpus({ audioBuffer: await make("sine=duration=0.1", "a.wav") });
    expect(await media.detectMime({ buffer })).toBe("audio/ogg");
    const video = await make("testsrc=size=64x32:duration=0.1", "a.mp4", "-c:v", "mpeg4");
    expect(await media.probeVideoDimensions(video)).toEqual({ width: 64, height: 32 });
  });

  it("does not follow a playlist", async () => {
    const audioBuffer = Buffer.from("ffconcat version 1.0\nfile input\n");
    await expect(media.transcodeAudioBufferToOpus({ audioBuffer })).rejects.toThrow("whitelist");
  });
});
