import { defineConfig } from "@playwright/test";

// The limits are far above what a loaded machine needs: they only end a run that has failed.
export default defineConfig({
  testDir: "test",
  workers: 1,
  reporter: "list",
  timeout: 360_000,
  expect: { timeout: 90_000 },
  use: {
    viewport: { width: 1200, height: 760 },
    colorScheme: "dark",
    actionTimeout: 90_000,
    launchOptions: { executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] },
  },
});
