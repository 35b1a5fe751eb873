#pragma once

#include <string>

// Where and when tusk.inspect_file is written.
namespace tusk::insight {

// Ends sampling, which would count the dump. In a folder, each process has a file of its own.
std::string prepareInspectFile(const std::string& inspectFile);

// If that is a folder and PHP runs a command, has dump::stopSignal() call `writeDump`.
void awaitStopSignal(const std::string& inspectFile, void (*writeDump)());

}  // namespace tusk::insight
