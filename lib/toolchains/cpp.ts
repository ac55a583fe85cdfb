/** C and C++, built with CMake. */
import { manifestText } from './manifest.ts';
import type { Toolchain } from './toolchain.ts';

export const cpp: Toolchain = {
  language: 'cpp',
  manifests: { 'CMakeLists.txt': 'CMake' },
  tools: [
    { kind: 'test', commands: ['ctest'] },
    { kind: 'lint', commands: ['clang-tidy'] },
    { commands: ['clang-format'] },
  ],
  defaultCommands: (folder) => ({
    build: ['cmake -B build && cmake --build build'],
    test: [/enable_testing|CTest/.test(manifestText(folder, 'CMakeLists.txt')) && 'ctest --test-dir build'],
  }),
};
