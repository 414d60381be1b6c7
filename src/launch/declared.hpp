#pragma once

// What follows from the option declarations of all steps and connections together.

#include <string>

#include "job/secrets.hpp"
#include "job/value.hpp"

namespace headrace::launch {

const job::Secrets& secrets();

/// A short text that is the same for job documents, or parts of them, that differ only in secrets and tuning.
std::string digest(const job::Value& document);

/// The environment variables that decide what a job document does, with their values.
job::Value environment_used_by(const job::Value& document);

}  // namespace headrace::launch
