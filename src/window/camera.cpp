#include "window/camera.hpp"

#include <algorithm>
#include <cmath>

namespace megatex::window {

void Camera::setLimits(megatex::Window wall, Size screen, double mostPixelsPerUnit) {
    wall_ = wall;
    screen_ = screen;
    mostPixelsPerUnit_ = mostPixelsPerUnit;
}

void Camera::keepInReach(Pose& pose) const {
    pose.centre = {std::clamp(pose.centre.x, wall_.x, wall_.x + wall_.width),
                   std::clamp(pose.centre.y, wall_.y, wall_.y + wall_.height)};
}

void Camera::show(megatex::Window region, bool glide) {
    goal_ = {{region.x + region.width / 2, region.y + region.height / 2},
             1 / WallView::fitting(region, screen_).pixelsPerUnit};
    if (!glide)
        now_ = goal_;
}

void Camera::centreOn(Point point, bool glide) {
    goal_.centre = point;
    if (!glide)
        now_ = goal_;
}

void Camera::zoom(double factor, Point pixel) {
    const double widest = std::max(2 / WallView::fitting(wall_, screen_).pixelsPerUnit, goal_.unitsPerPixel);
    const double closest = std::min(1 / mostPixelsPerUnit_, goal_.unitsPerPixel);
    const Point anchor = wallAt(pixel);
    const Point offset = offsetOf(pixel);
    goal_.unitsPerPixel = std::clamp(goal_.unitsPerPixel / factor, closest, widest);
    goal_.centre = {anchor.x - offset.x * goal_.unitsPerPixel, anchor.y - offset.y * goal_.unitsPerPixel};
    keepInReach(goal_);
}

void Camera::pan(Point pixels, bool glide) {
    for (Pose* pose : {&goal_, &now_}) {
        pose->centre = {pose->centre.x - pixels.x * now_.unitsPerPixel,
                        pose->centre.y - pixels.y * now_.unitsPerPixel};
        keepInReach(*pose);
        if (glide)
            break;
    }
}

bool Camera::advance(double seconds) {
    constexpr double glideSeconds = 0.07;
    const double ratio = goal_.unitsPerPixel / now_.unitsPerPixel;
    const double pixelsAway =
        std::hypot(goal_.centre.x - now_.centre.x, goal_.centre.y - now_.centre.y) / now_.unitsPerPixel;
    if (pixelsAway == 0 && ratio == 1)
        return false;
    if (pixelsAway < 0.25 && std::abs(ratio - 1) * screen_.longest() < 0.5) {
        now_ = goal_;
        return true;
    }
    // The scale moves by equal factors, or a deep zoom out would be over in one frame.
    double share = 1 - std::exp(-seconds / glideSeconds);
    if (std::abs(ratio - 1) > 1e-3)
        share = (std::pow(ratio, share) - 1) / (ratio - 1);
    now_ = {
        {std::lerp(now_.centre.x, goal_.centre.x, share), std::lerp(now_.centre.y, goal_.centre.y, share)},
        std::lerp(now_.unitsPerPixel, goal_.unitsPerPixel, share)};
    return true;
}

Point Camera::wallAt(Point pixel) const {
    const Point offset = offsetOf(pixel);
    return {now_.centre.x + offset.x * now_.unitsPerPixel, now_.centre.y + offset.y * now_.unitsPerPixel};
}

WallView Camera::view() const {
    const Point corner = wallAt({});
    return {.left = corner.x, .top = corner.y, .pixelsPerUnit = pixelsPerUnit()};
}

} // namespace megatex::window
