#pragma once

#include <string>

#include "zend/engine.h"

// What the spy prints. None of it runs PHP code, or changes a value.
namespace spy {

// As in "strlen", "Cart::add" or "{main}".
std::string nameOf(const zend_function& function);
// Where the frame keeps an argument that it was passed.
zval* argumentOf(zend_execute_data* frame, uint32_t index);

void logBegin(zend_execute_data* frame);
// The result is null if the function has thrown, or the request is ending.
void logEnd(zend_execute_data* frame, const zval* result);

}  // namespace spy
