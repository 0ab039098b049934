import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  base: "/static/",
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: "../eventlace/server/static",
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
    // The content security policy allows no data: fonts or scripts.
    assetsInlineLimit: 0,
  },
});
