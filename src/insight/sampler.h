#pragma once

// With tusk.inspect, counts where a request's processor time goes.
namespace tusk::insight {

void startSampling();
void stopSampling();

}  // namespace tusk::insight
